package store

import "strconv"

// FormatID is an id as the API gives it. 0, which stands for none, is "".
func FormatID(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// ParseID gives -1, which nothing has, for what is no id.
func ParseID(text string) int64 {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil && id > 0 {
		return id
	}
	return -1
}
