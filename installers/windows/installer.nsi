; Installs for the current user alone, and so needs no administrator.
!include common.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh

!define Classes "Software\Classes"
!define Workspace "Noisescope.Workspace"
!define Shortcut "$SMPROGRAMS\Noisescope.lnk"

SetCompressor /SOLID lzma
InstallDir "$LOCALAPPDATA\Programs\Noisescope"
InstallDirRegKey HKCU "${UninstallKey}" InstallLocation

!define MUI_WELCOMEPAGE_TITLE "Install Noisescope ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Noisescope shows what noise does to data: outliers, unreliable judges \
  and unfamiliar images.$\n$\nIt is installed for you alone, and needs no administrator. Its first \
  start downloads about 220 MB.$\n$\nAn earlier version is replaced. Your files and settings stay."
!define MUI_FINISHPAGE_TITLE "Noisescope is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Noisescope.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Start Noisescope now"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Noisescope and all that it has downloaded will be removed. Your \
  own files and settings stay."
!define MUI_PAGE_CUSTOMFUNCTION_SHOW DecorateWelcome
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_PAGE_CUSTOMFUNCTION_SHOW DecorateFinish
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro Describe "Noisescope installer"

; Our icon, in place of NSIS's own picture.
!macro Decorate page
  Function Decorate${page}
    ShowWindow $mui.${page}Page.Image ${SW_HIDE}
    ${NSD_CreateIcon} 24u 14u 72u 66u ""
    Pop $0
    SetCtlColors $0 "" "${MUI_BGCOLOR}"
    System::Call 'kernel32::GetModuleHandle(p 0) p.r1'
    System::Call 'user32::LoadImage(p r1, p 103, i ${IMAGE_ICON}, i 96, i 96, i 0) p.r1'
    SendMessage $0 ${STM_SETIMAGE} ${IMAGE_ICON} $1
  FunctionEnd
!macroend
!insertmacro Decorate Welcome
!insertmacro Decorate Finish

; Windows refuses to open a running program for writing.
!macro WaitUntilClosed
  ${DoWhile} ${FileExists} "$INSTDIR\Noisescope.exe"
    ClearErrors
    FileOpen $0 "$INSTDIR\Noisescope.exe" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "Noisescope is open. Close it, then choose Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 3
      Quit
    ${EndIf}
  ${Loop}
!macroend

; By name, never the whole folder: /D= may have put the program among the user's own files.
!macro RemoveProgram
  Delete "$INSTDIR\Noisescope.exe"
  Delete "$INSTDIR\noisescope-*.whl"
  Delete "$INSTDIR\noisescope.ico"
  Delete "$INSTDIR\noisescope.png"
  Delete "$INSTDIR\setup.pyz"
  Delete "$INSTDIR\base.txt"
  Delete "$INSTDIR\torch.txt"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\uv.exe"
  Delete "$INSTDIR\uv-LICENSE-*.txt"
  Delete "$INSTDIR\bin\noisescope.cmd"
  RMDir "$INSTDIR\bin"
!macroend

!macro RefreshFileTypes
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

; The window announces the same identity, so that pinning it to the taskbar pins this shortcut and
; not Python.
Function NameShortcut
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IShellLink} r0 ""
  ${If} $0 P<> 0
    ${IUnknown::QueryInterface} $0 '("${IID_IPersistFile}", .r1)'
    ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r2)'
    ${If} $1 P<> 0
    ${AndIf} $2 P<> 0
      StrCpy $6 "${Shortcut}"
      ${IPersistFile::Load} $1 '(r6, 2)'
      System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID}) p.r3'
      System::Call 'oleaut32::SysAllocString(w "Noisescope") p.r4'
      System::Call '*(&i2 ${VT_BSTR}, &i6 0, p r4, p 0) p.r5'
      ${IPropertyStore::SetValue} $2 '($3, $5)'
      ${IPropertyStore::Commit} $2 ""
      ${IPersistFile::Save} $1 '(r6, 1)'
      ${IUnknown::Release} $2 ""
      ${IUnknown::Release} $1 ""
    ${EndIf}
    ${IUnknown::Release} $0 ""
  ${EndIf}
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${PAYLOAD}/*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"

  SetOutPath "$DOCUMENTS" ; Where the shortcut starts, and so where the file dialogs open.
  CreateShortcut "${Shortcut}" "$INSTDIR\Noisescope.exe" "" "$INSTDIR\noisescope.ico" 0 "" "" \
    "See what noise does to your data"
  Call NameShortcut

  WriteRegStr HKCU "${Classes}\.noisescope" "" "${Workspace}"
  WriteRegStr HKCU "${Classes}\${Workspace}" "" "Noisescope workspace"
  WriteRegStr HKCU "${Classes}\${Workspace}\DefaultIcon" "" "$INSTDIR\noisescope.ico"
  WriteRegStr HKCU "${Classes}\${Workspace}\shell\open\command" "" '"$INSTDIR\Noisescope.exe" "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${UninstallKey}" DisplayName "Noisescope"
  WriteRegStr HKCU "${UninstallKey}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UninstallKey}" DisplayIcon "$INSTDIR\noisescope.ico"
  WriteRegStr HKCU "${UninstallKey}" Publisher "The Noisescope authors"
  WriteRegStr HKCU "${UninstallKey}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UninstallKey}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${UninstallKey}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${UninstallKey}" NoModify 1
  WriteRegDWORD HKCU "${UninstallKey}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  DetailPrint "Removing the downloads…"
  SetDetailsPrint none
  RMDir /r "${Runtime}"
  RMDir /r "${Data}\Cache"
  SetDetailsPrint both
  RMDir "${Data}"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "${Shortcut}"

  ReadRegStr $0 HKCU "${Classes}\.noisescope" ""
  ${If} $0 == "${Workspace}"
    DeleteRegKey HKCU "${Classes}\.noisescope"
  ${EndIf}
  DeleteRegKey HKCU "${Classes}\${Workspace}"
  DeleteRegKey HKCU "${UninstallKey}"
  !insertmacro RefreshFileTypes
SectionEnd
