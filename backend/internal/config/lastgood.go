package config

import (
	"os"
	"path/filepath"
)

const lastGoodName = "last-good-config.toml"

// InForce returns the settings of the file at path. If that is broken it returns the error, with
// the settings that [Remember] last stored in dataDir, or else the defaults.
func InForce(path, dataDir string) (Config, error) {
	c, err := Load(path)
	if err != nil {
		c, _ = Load(filepath.Join(dataDir, lastGoodName))
	}
	return c, err
}

// Remember stores c as the last good settings. It writes nothing if they are stored already.
func Remember(dataDir string, c Config) error {
	path := filepath.Join(dataDir, lastGoodName)
	text := Format(c)
	if old, err := Load(path); err == nil && Format(old) == text {
		return nil
	}
	if text == Format(Default()) {
		return os.Remove(path)
	}
	return replace(path, []byte("# In force while config.toml is broken. Berth rewrites this file.\n\n"+text))
}
