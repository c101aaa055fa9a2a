; Stands in for python.exe and pythonw.exe: writes down how it was started, and stays open for as
; long as a file named "hold" is there.
Target amd64-unicode
RequestExecutionLevel user
SilentInstall silent
OutFile "${OUT}"
!include LogicLib.nsh

Section
  ${If} $EXEFILE == "pythonw.exe"
    ReadEnvStr $1 NOISESCOPE_RUNTIME
    FileOpen $0 "$EXEDIR\started.txt" w
    FileWriteUTF16LE $0 "$CMDLINE$\n$1"
    FileClose $0
    ${DoWhile} ${FileExists} "$EXEDIR\hold"
      Sleep 100
    ${Loop}
  ${EndIf}
SectionEnd
