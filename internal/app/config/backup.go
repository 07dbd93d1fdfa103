package config

func backupSettings(c *Config) []setting {
	return []setting{
		{
			name: "BACKUP_DIR", ifUnset: "none", read: into(&c.BackupDir, folder),
			help: "The folder for scheduled backups, which setting it turns on. They are taken by a process that runs the background jobs.",
		},
		{
			name: "BACKUP_INTERVAL", defaultValue: "24h", read: into(&c.BackupInterval, interval),
			help: "How often a scheduled backup is taken.",
		},
		{
			name: "BACKUP_KEEP", defaultValue: "7", read: into(&c.BackupKeep, count),
			help: "How many scheduled backups are kept. 0 keeps them all.",
		},
	}
}
