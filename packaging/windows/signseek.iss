; The Inno Setup script. build.py defines Version, Bundle and Name.

[Setup]
AppId=SignSeek
AppName=SignSeek
AppVersion={#Version}
DefaultDirName={autopf}\SignSeek
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
InfoBeforeFile={#Bundle}\_internal\resources\terms.txt
UninstallDisplayIcon={app}\signseek-window.exe
OutputBaseFilename={#Name}
SolidCompression=yes

[InstallDelete]
; An older version's libraries. The user's lexicon is elsewhere.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\SignSeek"; Filename: "{app}\signseek-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.signseek"; ValueType: string; ValueData: "SignSeek.Package"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\SignSeek.Package"; ValueType: string; ValueData: "SignSeek package"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\SignSeek.Package\DefaultIcon"; ValueType: string; ValueData: "{app}\signseek-window.exe,0"
Root: HKA; Subkey: "Software\Classes\SignSeek.Package\shell\open\command"; ValueType: string; ValueData: """{app}\signseek-window.exe"" ""%1"""

[Run]
Filename: "{app}\signseek-window.exe"; Description: "Open SignSeek"; Flags: postinstall nowait skipifsilent
