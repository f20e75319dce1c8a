; EditPath add|remove: puts $INSTDIR at the end of the user's PATH, or takes it
; off. An NSIS string holds 1,024 characters and would cut a longer PATH, so the
; value stays in a buffer of our own. If it cannot be read whole, it is left alone.
!include LogicLib.nsh
!include WinMessages.nsh

!macro EditPath action
  System::Call 'advapi32::RegCreateKeyW(p -2147483647, w "Environment", *p .r1) i .r0' ; in HKCU
  ${If} $0 = 0
    ; $2 holds ";PATH;", so that every entry has a ; on each side. $3 is past the first.
    System::Alloc 131072
    Pop $2
    System::Call 'kernel32::lstrcpyW(p r2, w ";")'
    IntPtrOp $3 $2 + 2
    System::Call 'advapi32::RegQueryValueExW(p r1, w "Path", p 0, p 0, p r3, *i 65536) i .r0'
    ${If} $0 = 0
    ${OrIf} $0 = 2 ; there is no such value yet
      System::Call 'kernel32::lstrlenW(p r3) i .r0'
      ${If} $0 > 0
        System::Call 'kernel32::lstrcatW(p r2, w ";")'
      ${EndIf}
      StrCpy $4 ";$INSTDIR;"
      System::Call 'shlwapi::StrStrIW(p r2, w r4) p .r5'
      !if ${action} == add
        ${If} $5 P= 0
          StrCpy $4 "$INSTDIR;"
          System::Call 'kernel32::lstrcatW(p r2, w r4)'
          !insertmacro WritePath
        ${EndIf}
      !else
        ${If} $5 P<> 0
          StrLen $0 ";$INSTDIR"
          IntOp $0 $0 * 2
          IntPtrOp $6 $5 + $0
          System::Call 'kernel32::lstrlenW(p r6) i .r0'
          IntOp $0 $0 * 2
          IntOp $0 $0 + 2
          System::Call 'kernel32::RtlMoveMemory(p r5, p r6, p r0)'
          !insertmacro WritePath
        ${EndIf}
      !endif
    ${EndIf}
    System::Free $2
    System::Call 'advapi32::RegCloseKey(p r1)'
  ${EndIf}
!macroend

; Stores what lies between the outer semicolons, and tells running programs.
!macro WritePath
  System::Call 'kernel32::lstrlenW(p r3) i .r0'
  ${If} $0 = 0
    DeleteRegValue HKCU Environment Path
  ${Else}
    IntOp $0 $0 * 2
    IntPtrOp $6 $2 + $0
    System::Call '*$6(&i2 0)'
    System::Call 'advapi32::RegSetValueExW(p r1, w "Path", i 0, i 2, p r3, i r0)' ; 2 is REG_EXPAND_SZ
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend
