; Installs Berth for the current user, without administrator rights.
; package.sh defines VERSION, NUMBERS, FILES and OUT.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include MUI2.nsh
!include WinVer.nsh
!include path.nsh

!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\Berth"

Name Berth
OutFile "${OUT}"
BrandingText "Berth ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Berth"
InstallDirRegKey HKCU "${UNINSTALL}" InstallLocation
VIProductVersion "${NUMBERS}"
VIAddVersionKey ProductName Berth
VIAddVersionKey FileDescription "Berth installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON icon.ico
!define MUI_UNICON icon.ico
!define MUI_FINISHPAGE_RUN "$INSTDIR\berth-desktop.exe"
!define MUI_FINISHPAGE_TEXT "Berth is in the Start menu, and the berth command works in terminals that you open from now on.$\n$\nIf Berth was running, your terminals still are. Close and reopen its window to use this version."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This ends every program in Berth's terminals and removes Berth. Your settings and data are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763
    MessageBox MB_ICONSTOP "Berth needs Windows 10 version 1809 or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

; A running program cannot be overwritten or deleted, but it can be moved. The
; keeper runs on from its moved file, which a later install deletes. The old
; name is left in $0.
!macro MoveAside name
  CreateDirectory "$INSTDIR\replaced"
  GetTempFileName $0 "$INSTDIR\replaced"
  Delete $0
  Rename "$INSTDIR\${name}" $0
!macroend

!macro Replace name
  File "/oname=${name}.new" "${FILES}\${name}"
  !insertmacro MoveAside "${name}"
  ClearErrors
  Rename "$INSTDIR\${name}.new" "$INSTDIR\${name}"
  ${If} ${Errors}
    Rename $0 "$INSTDIR\${name}"
    Delete "$INSTDIR\${name}.new"
    Abort "Cannot replace $INSTDIR\${name}: another program has locked it."
  ${EndIf}
!macroend

!macro DeleteReplaced
  Delete "$INSTDIR\replaced\*.tmp"
  RMDir "$INSTDIR\replaced"
!macroend

Section
  SetOutPath $INSTDIR
  !insertmacro Replace berth.exe
  !insertmacro Replace berth-desktop.exe
  !insertmacro DeleteReplaced
  Delete "$INSTDIR\berth-linux-*"
  File /x *.exe "${FILES}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro EditPath add

  WriteRegStr HKCU "${UNINSTALL}" DisplayName Berth
  WriteRegStr HKCU "${UNINSTALL}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" DisplayIcon "$INSTDIR\berth-desktop.exe"
  WriteRegStr HKCU "${UNINSTALL}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL}" NoRepair 1

  SetOutPath $PROFILE ; the folder that the shortcut starts in
  CreateShortcut "$SMPROGRAMS\Berth.lnk" "$INSTDIR\berth-desktop.exe"
SectionEnd

Section Uninstall
  nsExec::ExecToLog '"$INSTDIR\berth.exe" host stop'
  Pop $0
  ; An open window would start a host again, were its berth.exe still in place.
  !insertmacro MoveAside berth.exe
  !insertmacro MoveAside berth-desktop.exe
  !insertmacro DeleteReplaced
  !insertmacro EditPath remove
  Delete "$INSTDIR\berth-linux-*"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Berth.lnk"
  DeleteRegKey HKCU "${UNINSTALL}"
SectionEnd
