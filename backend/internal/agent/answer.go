package agent

import (
	"encoding/json"
	"fmt"
	"strings"

	"berth/backend/api"
)

// Answer is what a hook that got payload prints once its card is settled. Only a decision prints
// anything, and without one the agent asks in its own prompt.
func (a *Adapter) Answer(payload []byte, card api.Approval) string {
	switch {
	case card.Status != api.ApprovalApproved && card.Status != api.ApprovalDenied:
		return ""
	case a.code.answer != nil:
		return a.code.answer(payload, card)
	}
	return commonAnswer(payload, card)
}

func commonAnswer(payload []byte, card api.Approval) string {
	decision := object{"behavior": "allow"}
	if card.Status == api.ApprovalDenied {
		decision = object{"behavior": "deny", "message": denial(card)}
	} else if card.AllowedAlways {
		var p struct {
			Offered json.RawMessage `json:"permission_suggestions"`
		}
		_ = json.Unmarshal(payload, &p) // the card was made from it
		decision["updatedPermissions"] = p.Offered
	}
	return document(object{"hookSpecificOutput": object{"hookEventName": "PermissionRequest", "decision": decision}})
}

func denial(card api.Approval) string {
	if card.Reason == "" {
		return "The user denied this in Berth."
	}
	return "The user denied this in Berth, and said: " + card.Reason
}

// A suggestion is what an agent offers to allow from now on.
type suggestion struct {
	Type, Behavior, Mode, Destination string
	Rules                             []struct{ ToolName, RuleContent string }
	Directories                       []string
}

var destinations = map[string]string{
	"session": "in this conversation", "localSettings": "in this project", "projectSettings": "in this project, for everyone",
	"userSettings": "everywhere",
}

// always says what taking all suggestions would allow. It is "" if any is of a kind that Berth can't put in words.
func always(offered []suggestion) string {
	var all []string
	for _, s := range offered {
		var things []string
		switch {
		case s.Type == "addRules" && s.Behavior != "deny":
			for _, rule := range s.Rules {
				things = append(things, strings.TrimSuffix(fmt.Sprintf("%s(%s)", rule.ToolName, rule.RuleContent), "()"))
			}
		case s.Type == "setMode" && s.Mode == "acceptEdits":
			things = []string{"all edits"}
		case s.Type == "addDirectories":
			things = []string{"access to " + strings.Join(s.Directories, ", ")}
		}
		if things == nil || destinations[s.Destination] == "" {
			return ""
		}
		all = append(all, strings.Join(things, ", ")+" "+destinations[s.Destination])
	}
	return strings.Join(all, "; ")
}
