; Installs for one user, so it needs no administrator. build.py defines VERSION, APP, ICON and OUTPUT.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma
Name kbtray
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\kbtray"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\kbtray"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\kbtray-tray.exe"
!include LogicLib.nsh
!include MUI2.nsh
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

; See windows_setup.py.
!macro Step name
  nsExec::Exec '"$INSTDIR\kbtray.exe" installer-step ${name}'
  Pop $0
!macroend

; Only what the installer put there. A browser starts kbtray.exe whenever the extension asks for it, and that
; would lock the other files. So kbtray.exe is the first to go, and the last to be installed.
!macro RemoveProgram
  ${For} $1 1 5
    !insertmacro Step stop
    Delete "$INSTDIR\kbtray.exe"
    ${IfNot} ${FileExists} "$INSTDIR\kbtray.exe"
      ${ExitFor}
    ${EndIf}
  ${Next}
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\kbtray-tray.exe"
!macroend

Section
  IfFileExists "$INSTDIR\kbtray.exe" 0 fresh
    !insertmacro RemoveProgram
  fresh:
  SetOutPath "$INSTDIR"
  File /r /x kbtray.exe "${APP}\*"
  File "${APP}\kbtray.exe"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\kbtray.lnk" "$INSTDIR\kbtray-tray.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName kbtray
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\kbtray-tray.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  !insertmacro Step add
SectionEnd

Section Uninstall
  !insertmacro Step remove
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\kbtray.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
