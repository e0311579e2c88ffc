"""`user_path.py add|remove FOLDER` edits the Windows user's PATH. NSIS would cut a long PATH at 1,024 characters."""

import sys


def edited(path: str, action: str, folder: str) -> str:
    """PATH with the folder once at its end, or without it. Every other entry stays as it was typed."""
    entries = [entry for entry in path.split(";") if entry.rstrip("\\").lower() != folder.lower()] if path else []
    return ";".join([*entries, folder] if action == "add" else entries)


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            current, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            current, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(current, *sys.argv[1:]))
