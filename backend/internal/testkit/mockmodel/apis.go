package mockmodel

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// blocks is a message's content, which is a list or a bare string.
type blocks []struct{ Type, Text string }

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = blocks{{"text", text}}
		return nil
	}
	return json.Unmarshal(data, (*[]struct{ Type, Text string })(b))
}

func decode(w http.ResponseWriter, body []byte, into any) bool {
	err := json.Unmarshal(body, into)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func anthropic(w http.ResponseWriter, body []byte, play func(turn) move) {
	var req struct {
		Model    string
		Stream   bool
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content blocks
		}
	}
	if !decode(w, body, &req) {
		return
	}
	var t turn
	for _, tool := range req.Tools {
		t.tools = append(t.tools, tool.Name)
	}
	for _, m := range req.Messages {
		for _, b := range m.Content {
			if b.Type == "tool_result" {
				t.answered = true
			} else if m.Role == "user" {
				t.prompt(b.Text)
			}
		}
	}
	mv := play(t)
	if refuse(w, mv, false) {
		return
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	message := object{"id": "msg_" + mv.id, "type": "message", "role": "assistant", "model": req.Model, "content": []object{}, "usage": usage}
	if !req.Stream {
		message["content"], message["stop_reason"] = []object{{"type": "text", "text": mv.text}}, "end_turn"
		reply(w, message)
		return
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": mv.text}, "end_turn"
	if mv.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + mv.id, "name": mv.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(mv.input)}, "tool_use"
	}
	stream(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}

func responses(w http.ResponseWriter, body []byte, play func(turn) move) {
	var req struct {
		Tools []struct {
			Name  string
			Tools []struct{ Name string } // of a namespace
		}
		Input []struct {
			Type, Role string
			Content    blocks
		}
	}
	if !decode(w, body, &req) {
		return
	}
	var t turn
	for _, tool := range req.Tools {
		t.tools = append(t.tools, tool.Name)
		for _, inner := range tool.Tools {
			t.tools = append(t.tools, tool.Name+"/"+inner.Name)
		}
	}
	for _, item := range req.Input {
		t.answered = t.answered || item.Type == "function_call_output"
		for _, b := range item.Content {
			if item.Role == "user" {
				t.prompt(b.Text)
			}
		}
	}
	mv := play(t)
	if refuse(w, mv, false) {
		return
	}
	item := object{"type": "message", "id": "msg_" + mv.id, "role": "assistant", "content": []object{{"type": "output_text", "text": mv.text}}}
	if mv.tool != "" {
		item = object{"type": "function_call", "call_id": mv.id, "name": mv.tool, "arguments": encode(mv.input)}
		if namespace, name, ok := strings.Cut(mv.tool, "/"); ok {
			item["namespace"], item["name"] = namespace, name
		}
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	stream(w,
		object{"type": "response.created", "response": object{"id": mv.id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": mv.id, "usage": usage}})
}

func chatCompletions(w http.ResponseWriter, body []byte, play func(turn) move) {
	var req struct {
		Model    string
		Stream   bool
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content blocks
		}
	}
	if !decode(w, body, &req) {
		return
	}
	var t turn
	for _, tool := range req.Tools {
		t.tools = append(t.tools, tool.Function.Name)
	}
	for _, m := range req.Messages {
		t.answered = t.answered || m.Role == "tool"
		for _, b := range m.Content {
			if m.Role == "user" {
				t.prompt(b.Text)
			}
		}
	}
	mv := play(t)
	if refuse(w, mv, false) {
		return
	}
	message, finish := object{"role": "assistant", "content": mv.text}, "stop"
	if mv.tool != "" {
		call := object{"index": 0, "id": mv.id, "type": "function", "function": object{"name": mv.tool, "arguments": encode(mv.input)}}
		message, finish = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	choice := object{"index": 0, "finish_reason": finish}
	answer := object{
		"id": mv.id, "created": 1, "model": req.Model, "choices": []object{choice},
		"usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
	}
	if !req.Stream {
		answer["object"], choice["message"] = "chat.completion", message
		reply(w, answer)
		return
	}
	answer["object"], choice["delta"] = "chat.completion.chunk", message
	stream(w, answer)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func gemini(w http.ResponseWriter, body []byte, streams bool, play func(turn) move) {
	var req struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse any
			}
		}
	}
	if !decode(w, body, &req) {
		return
	}
	var t turn
	for _, tool := range req.Tools {
		for _, f := range tool.FunctionDeclarations {
			t.tools = append(t.tools, f.Name)
		}
	}
	for _, c := range req.Contents {
		for _, p := range c.Parts {
			if p.FunctionResponse != nil {
				t.answered = true
			} else if c.Role == "user" {
				t.prompt(p.Text)
			}
		}
	}
	mv := play(t)
	if refuse(w, mv, true) {
		return
	}
	part := object{"text": mv.text}
	if mv.tool != "" {
		part = object{"functionCall": object{"name": mv.tool, "args": mv.input}}
	}
	answer := object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}
	answer["usageMetadata"] = object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens}
	if streams {
		stream(w, answer)
	} else {
		reply(w, answer)
	}
}
