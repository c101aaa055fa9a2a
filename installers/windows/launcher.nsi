; Noisescope.exe: gets Python if it is missing or broken, then runs the setup program, which does
; the rest. It is written in NSIS because that makes a program with an icon and no console.
!include common.nsh
!include WordFunc.nsh

!define PythonFolder "${Runtime}\python\${PYTHON}"

Caption "Setting up Noisescope"
SubCaption 3 " "
AutoCloseWindow true
ShowInstDetails nevershow
!define MUI_PAGE_HEADER_TEXT "Setting up Noisescope"
!define MUI_PAGE_HEADER_SUBTEXT "The first start downloads Python, and then about 200 MB of packages."
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro Describe "Noisescope"

Var StartedIn
Var Wheels

!macro SetEnvironment name value
  Push "${value}"
  System::Call 'kernel32::SetEnvironmentVariable(t "${name}", t s)'
!macroend

; Leaves 0 in $0 if it does.
Function PythonWorks
  nsExec::Exec '"${PythonFolder}\python.exe" -I -c "import hashlib, json, subprocess, tkinter"'
  Pop $0
FunctionEnd

; It waits, so that the installer can tell from this file being in use that Noisescope is open.
Function RunSetup
  ${IfThen} ${Silent} ${|} Return ${|} ; noisescope.cmd wants only Python.
  ${GetParameters} $1
  System::Call 'kernel32::SetCurrentDirectory(t "$StartedIn")'
  ExecWait '"${PythonFolder}\pythonw.exe" -I "$EXEDIR\setup.pyz" $1' $0
  SetErrorLevel $0
FunctionEnd

; Leaves uv's output in $1.
Function FetchPython
  StrCpy $2 ""
  ${If} $Wheels != ""
    ${WordReplace} "$Wheels" "%" "%25" "+" $2
    ${WordReplace} "$2" "#" "%23" "+" $2
    ${WordReplace} "$2" "\" "/" "+" $2
    StrCpy $3 $2 2
    ${If} $3 != "//"
      StrCpy $2 "///$2"
    ${EndIf}
    StrCpy $2 '--offline --mirror "file:$2/python"'
  ${EndIf}
  nsExec::ExecToStack '"$EXEDIR\uv.exe" python install ${PYTHON} --reinstall --no-bin --no-registry \
    --no-config --no-cache --system-certs --quiet --install-dir "${Runtime}\python" $2'
  Pop $0
  Pop $1
  ${If} $1 == ""
  ${AndIf} $0 == 0
    StrCpy $1 "uv.exe installed it."
  ${ElseIf} $1 == ""
    StrCpy $1 "uv.exe ended with status $0."
  ${EndIf}
  FileOpen $2 "${Runtime}\setup.log" a
  FileSeek $2 0 END
  FileWrite $2 "Getting Python: $1$\r$\n"
  FileClose $2
FunctionEnd

Function .onInit
  System::Call 'kernel32::GetCurrentDirectory(i ${NSIS_MAX_STRLEN}, t .s)'
  Pop $StartedIn
  !insertmacro SetEnvironment NOISESCOPE_RUNTIME "${Runtime}"
  ReadEnvStr $Wheels NOISESCOPE_WHEELS
  ${If} $Wheels == ""
  ${AndIf} ${FileExists} "$EXEDIR\wheels\python\*.*"
    StrCpy $Wheels "$EXEDIR\wheels"
  ${EndIf}
  Call PythonWorks
  ${If} $0 == 0
    Call RunSetup
    Quit
  ${EndIf}
FunctionEnd

Section
  ; A moving bar, since uv tells nothing of its progress without a console.
  FindWindow $0 "#32770" "" $HWNDPARENT
  GetDlgItem $0 $0 1004
  ${NSD_AddStyle} $0 0x08
  SendMessage $0 0x40A 1 30
  SetDetailsPrint none
  CreateDirectory "${Runtime}"
  ${IfNot} ${FileExists} "${PythonFolder}\*.*"
    RMDir /r "${Runtime}\python" ; An older release's.
  ${EndIf}
  SetDetailsPrint textonly
  ${Do}
    DetailPrint "Getting Python, about 20 MB…"
    Call FetchPython
    Call PythonWorks
    ${IfThen} $0 == 0 ${|} ${Break} ${|}
    StrCpy $2 "Check the internet connection and the free disk space."
    ${IfThen} $Wheels != "" ${|} StrCpy $2 "It was looked for in $Wheels." ${|}
    StrCpy $Wheels ""
    MessageBox MB_YESNOCANCEL|MB_ICONEXCLAMATION "Noisescope could not get Python. $2$\n$\n$1$\n$\n\
      Try the internet again? Choose No to use a folder of packages instead." \
      /SD IDCANCEL IDYES again IDNO folder
    SetErrorLevel 1
    Quit
    folder:
    nsDialogs::SelectFolderDialog "Choose the folder of Noisescope's packages" ""
    Pop $Wheels
    ${IfThen} $Wheels == "error" ${|} StrCpy $Wheels "" ${|}
    again:
    !insertmacro SetEnvironment NOISESCOPE_WHEELS "$Wheels"
  ${Loop}
  HideWindow
  Call RunSetup
  Quit ; Or a page would announce success after the window has closed.
SectionEnd
