; What the launcher and the installer share. build.py defines the names in capitals.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
ManifestSupportedOS all
Name "Noisescope"
OutFile "${OUT}"
BrandingText "Noisescope ${VERSION}"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define MUI_ICON "${PAYLOAD}/noisescope.ico"
!define MUI_UNICON "${PAYLOAD}/noisescope.ico"
!define Data "$LOCALAPPDATA\noisescope"
!define Runtime "${Data}\runtime"
!define UninstallKey "Software\Microsoft\Windows\CurrentVersion\Uninstall\Noisescope"

!macro Describe text
  VIProductVersion "${NUMBERS}"
  VIAddVersionKey ProductName "Noisescope"
  VIAddVersionKey ProductVersion "${VERSION}"
  VIAddVersionKey FileVersion "${VERSION}"
  VIAddVersionKey FileDescription "${text}"
  VIAddVersionKey LegalCopyright "The Noisescope authors, MIT licence"
!macroend
