package home

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"berth/backend/internal/atomicfile"
)

// Secret signs terminals' tokens. They are derived and not stored, so they outlive any database.
type Secret []byte

func (h Home) secretPath() string { return filepath.Join(h.Run(), "secret") }

// Secret returns the Home's secret, and makes it the first time. Only the keeper and its host call it.
func (h Home) Secret() (Secret, error) {
	if s, err := os.ReadFile(h.secretPath()); err == nil && len(s) >= 16 {
		return s, nil
	}
	s := []byte(rand.Text())
	if err := atomicfile.Write(h.secretPath(), s, 0o600); err != nil {
		return nil, fmt.Errorf("cannot store the secret behind terminals' tokens: %w", err)
	}
	return s, nil
}

func (s Secret) sign(text string) string {
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

const tagLength = 8

func (s Secret) tag() string { return s.sign("tag")[:tagLength] }

// Token is "tag.id.signature" for a terminal. Id 0 has a program's rights and no terminal.
func (s Secret) Token(id int64) string {
	text := strconv.FormatInt(id, 10)
	return s.tag() + "." + text + "." + s.sign(text)[:32]
}

// Verify returns the terminal that a token was made for.
func (s Secret) Verify(token string) (id int64, ok bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return 0, false
	}
	id, err := strconv.ParseInt(parts[1], 10, 64)
	return id, err == nil && hmac.Equal([]byte(token), []byte(s.Token(id)))
}

// Foreign reports whether token belongs to a terminal of another Home, as it does when someone
// sets BERTH_HOME inside Berth.
func (h Home) Foreign(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 || len(parts[0]) != tagLength {
		return false
	}
	s, _ := os.ReadFile(h.secretPath())
	return parts[0] != Secret(s).tag()
}
