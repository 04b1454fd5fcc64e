"""What every layer may use: checks of settings, folders and files, and notices."""
