package mockmodel

import (
	"fmt"
	"io"
	"net/http"
	"time"
)

// Failure is the message of the error that fail<> gives.
const Failure = "The mock will not answer that."

// LimitLasts is how long the limit of limit<> is said to last.
const LimitLasts = 2 * time.Hour

// refuse answers with an error, if mv is one, and reports whether it is. One body serves every API:
// each client reads the fields that it knows. Only the code, a number for Gemini and a word for
// OpenAI, has to be asked for.
func refuse(w http.ResponseWriter, mv move, numbered bool) bool {
	var details object
	switch mv.status {
	case http.StatusBadRequest:
		details = object{"type": "invalid_request_error", "status": "INVALID_ARGUMENT", "message": Failure}
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", fmt.Sprint(LimitLasts.Seconds()))
		details = object{
			"type": "usage_limit_reached", "status": "RESOURCE_EXHAUSTED", "resets_at": time.Now().Add(LimitLasts).Unix(),
			"message": "The mock's quota is exhausted. It will reset after " + LimitLasts.String() + ".",
			"details": []object{{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}}}},
		}
	default:
		return false
	}
	if numbered {
		details["code"] = mv.status
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(mv.status)
	_, _ = io.WriteString(w, encode(object{"type": "error", "error": details}))
	return true
}
