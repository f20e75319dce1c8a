package api

import (
	"errors"
	"fmt"
	"net/http"
)

// Code is the kind of an Error, for programs to act on.
type Code string

// The kinds of Error.
const (
	CodeInvalid      Code = "invalid"      // the request makes no sense or breaks a limit
	CodeNotFound     Code = "not_found"    // it names something that does not exist
	CodeRefused      Code = "refused"      // a budget, a bound or a guard said no
	CodeTimeout      Code = "timeout"      // the wait ran out
	CodeUnauthorized Code = "unauthorized" // wrong token, Origin or Host
	CodeForbidden    Code = "forbidden"    // a terminal's token may not do this
	CodeStorage      Code = "storage"      // it could not be recorded, so it was not done
	CodeProtocol     Code = "protocol"     // client and host are of different protocols
	CodeUnavailable  Code = "unavailable"  // the host is away or leaving
	CodeUnreachable  Code = "unreachable"  // there is no link to the machine, so nothing was done
	CodePermit       Code = "permit"       // between hosts: the person must first allow the Message
	CodeFailed       Code = "failed"       // anything else
)

// Error is a failed operation. Message is written for a person.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error of the given kind.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the kind of err: "" for nil, and CodeFailed if it has none.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return CodeFailed
}

// Status is the HTTP status of an Error of this kind.
func (code Code) Status() int {
	switch code {
	case CodeInvalid:
		return http.StatusBadRequest
	case CodeNotFound:
		return http.StatusNotFound
	case CodeRefused:
		return http.StatusConflict
	case CodeTimeout:
		return http.StatusGatewayTimeout // a browser would repeat a 408 by itself
	case CodeUnauthorized:
		return http.StatusUnauthorized
	case CodeForbidden, CodePermit:
		return http.StatusForbidden
	case CodeStorage:
		return http.StatusInsufficientStorage
	case CodeProtocol:
		return http.StatusUpgradeRequired
	case CodeUnreachable:
		return http.StatusBadGateway
	case CodeUnavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
