package api

// Operations on the queue of a person's own prompts. From an agent, each but OpQueue first asks the
// person, on a card.
const (
	OpQueue       Op[Ref, []Prompt]             = "queue.list"
	OpQueueAdd    Op[QueueRequest, Prompt]      = "queue.add"
	OpQueueChange Op[ChangePromptRequest, None] = "queue.change"
	OpQueueCancel Op[PromptRef, None]           = "queue.cancel"
	// OpQueueContinue ends a pause.
	OpQueueContinue Op[Ref, None] = "queue.continue"
)

// TopicQueues is a number that changes whenever a queue does.
const TopicQueues Topic[int64] = "queues"

// Limits on queued prompts.
const (
	MaxPromptsEach = 100 // for one terminal
	MaxPrompts     = 5000
)

// Prompt waits to be typed into an agent.
type Prompt struct {
	ID       string `json:"id" machine:"ref"`
	Terminal string `json:"terminal" machine:"ref"`
	Text     string `json:"text"`
	Paused   bool   `json:"paused"` // its queue is
	// Held says that it is being edited. It is not typed meanwhile, and neither is any behind it.
	Held     bool     `json:"held,omitempty"`
	Obstacle Obstacle `json:"obstacle,omitempty"` // in its terminal
}

// Obstacle is what keeps a queue from being typed into a terminal, though it is not paused.
type Obstacle string

// The values of Obstacle.
const (
	ObstacleNoAgent Obstacle = "no_agent"
	ObstacleNoRule  Obstacle = "no_rule" // the agent's profile does not say when it is ready
	ObstacleDraft   Obstacle = "draft"   // the person has typed into its prompt
)

// QueueRequest adds a prompt to the end of a terminal's queue, or with First to its start.
type QueueRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	Text     string `json:"text"`
	First    bool   `json:"first,omitempty"`
	Key      string `json:"key,omitempty"` // makes the request safe to repeat
}

// PromptRef names a queued prompt.
type PromptRef struct {
	ID string `json:"id" machine:"ref"`
}

// ChangePromptRequest gives a prompt another text or another place in its queue, or sets its Held.
type ChangePromptRequest struct {
	ID    string `json:"id" machine:"ref"`
	Text  string `json:"text,omitempty"`
	Place int    `json:"place,omitempty"` // from 1
	Hold  *bool  `json:"hold,omitempty"`
}
