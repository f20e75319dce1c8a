package config

import (
	"regexp"
	"strconv"
	"strings"
)

var sizeForm = regexp.MustCompile(`(?i)^(\d{1,13}(?:\.\d+)?) ?(%|[kmgt]i?b|b|)$`)

// Bytes reads a size such as "512MiB" or "1.5GB", or a share of whole such as "50%". It is 0 for "".
func Bytes(text string, whole uint64) uint64 {
	m := sizeForm.FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	unit, step := strings.ToLower(m[2]), 1000.0
	if unit == "%" {
		return uint64(n * float64(whole) / 100)
	}
	if strings.Contains(unit, "i") {
		step = 1024
	}
	for range strings.IndexAny("kmgt", unit) + 1 {
		n *= step
	}
	return uint64(min(n, 1<<62))
}

// size is an option that Bytes reads. With shares, it may be one, or "" for none.
func size(key string, field *string, initial string, shares bool) option {
	want := `a size such as "500MiB" or "1GiB"`
	if shares {
		want = `a size such as "4GiB", or a share of the machine such as "50%"`
	}
	return bind(key, field, initial, func(value any) (string, error) {
		s, isText := value.(string)
		m := sizeForm.FindStringSubmatch(s)
		switch {
		case value == int64(0):
			return "0", nil
		case isText && s == "" && shares:
		case m == nil, m[2] == "" && s != "0", m[2] == "%" && (!shares || Bytes(s, 100) > 100):
			return "", mustBe(want, value)
		}
		return s, nil
	})
}
