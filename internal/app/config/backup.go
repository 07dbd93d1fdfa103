package config

func backupSettings(c *Config) []setting {
	return []setting{
		{
			name: "BACKUP_DIR", unset: "none", read: into(&c.BackupDir, folder),
			meaning: "The folder for scheduled backups, which setting it turns on. They are taken by a process that runs the background jobs.",
		},
		{
			name: "BACKUP_INTERVAL", preset: "24h", read: into(&c.BackupInterval, interval),
			meaning: "How often a scheduled backup is taken.",
		},
		{
			name: "BACKUP_KEEP", preset: "7", read: into(&c.BackupKeep, count),
			meaning: "How many scheduled backups are kept. 0 keeps them all.",
		},
	}
}
