import { ArrowDown, ArrowUp, ListOrdered, Pencil, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { host, messageOf } from "../../api/link";
import type { Prompt, Terminal } from "../../api/wire";
import { displayKey, shortcutOf, submitKey } from "../../commands/keys";
import { nameOf } from "../../state/names";
import { useSelectedTerminal, useTopic } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Banner, Button, EmptyState, Folded, IconButton, Panel, toast, toastError } from "../kit";
import { setDraft, useDraft } from "./drafts";
import { obstacles, Paused } from "./Paused";

/** The field for a new prompt, while the panel is open. */
export function composerField(): HTMLElement | undefined {
  return document.querySelector<HTMLElement>(".queue-composer textarea") ?? undefined;
}

/** The selected terminal's prompts. */
export function Queue() {
  const terminal = useSelectedTerminal();
  const { data: prompts, error } = useAnswer(
    "queue.list",
    terminal ? { terminal: terminal.id } : null,
    useTopic("queues"),
  );
  if (!terminal) {
    return (
      <Panel title="Queue">
        <EmptyState icon={ListOrdered} title="No terminal" />
      </Panel>
    );
  }
  return (
    <Panel title={`Queue for ${nameOf(terminal)}`} footer={<Composer terminal={terminal} />}>
      <Paused terminal={terminal} />
      {error && <Banner tone="error">{error}</Banner>}
      <ol className="queue">
        {prompts?.map((prompt, i) => (
          <Item key={prompt.id} prompt={prompt} place={i + 1} last={i + 1 === prompts.length} />
        ))}
      </ol>
      {prompts?.length === 0 && (
        <EmptyState icon={ListOrdered} title="Nothing is queued">
          Each prompt is typed when the turn before it has ended well.
        </EmptyState>
      )}
    </Panel>
  );
}

function Item({ prompt, place, last }: { prompt: Prompt; place: number; last: boolean }) {
  const { id, terminal, text, held } = prompt;
  const edit = () => void host.call("queue.change", { id, hold: true }).catch(toastError);
  const move = (by: number) => void host.call("queue.change", { id, place: place + by }).catch(toastError);
  const cancel = async () => {
    await host.call("queue.cancel", { id });
    const putBack = async () => {
      const added = await host.call("queue.add", { terminal, text, key: `again ${id}` });
      await host.call("queue.change", { id: added.id, place }).catch(() => undefined); // it may be typed already
    };
    toast("The prompt is cancelled.", { action: { label: "Undo", run: () => void putBack().catch(toastError) } });
  };
  // The second half of a double click would land on the prompt that has moved into this one's place.
  const once = (act: () => void) => (event: { detail: number }) => event.detail < 2 && act();
  return (
    <li className="queue-item" data-prompt={id}>
      <span className="queue-place">{place}</span>
      {held ? (
        <Editor prompt={prompt} />
      ) : (
        <>
          <Folded text={text} lines={4} />
          <div className="queue-actions">
            <IconButton icon={ArrowUp} label="Move up" disabled={place === 1} onClick={once(() => move(-1))} />
            <IconButton icon={ArrowDown} label="Move down" disabled={last} onClick={once(() => move(1))} />
            <IconButton icon={Pencil} label="Edit" onClick={edit} />
            <IconButton
              icon={Trash2}
              label="Cancel this prompt"
              onClick={once(() => void cancel().catch(toastError))}
            />
          </div>
        </>
      )}
    </li>
  );
}

/** The host holds the prompt until Save or Discard, whatever becomes of this window. */
function Editor({ prompt }: { prompt: Prompt }) {
  const { id, terminal } = prompt;
  const [text, setText] = useState(prompt.text);
  const unsaved = useRef("");
  useEffect(() => {
    return () => {
      const text = unsaved.current;
      if (text.trim() === "") return;
      host.call("queue.change", { id, text }).catch(() => {
        setDraft(terminal, (draft) => [draft, text].filter(Boolean).join("\n"));
        toast("Your edit was not saved. It is in the queue's field for a new prompt.");
      });
    };
  }, [id, terminal]);
  const end = (text?: string) => {
    const typed = unsaved.current;
    unsaved.current = "";
    composerField()?.focus();
    host.call("queue.change", { id, text, hold: false }).catch((error) => {
      unsaved.current = typed;
      toastError(error);
    });
  };
  const save = () => text.trim() !== "" && end(text);
  const discard = () => end();
  return (
    <div className="queue-editor">
      <textarea
        className="input"
        rows={4}
        aria-label="Queued prompt"
        autoFocus
        value={text}
        onChange={(event) => setText((unsaved.current = event.target.value))}
        onKeyDown={(event) => {
          const act = { [submitKey]: save, Escape: discard }[shortcutOf(event)];
          if (!act || event.nativeEvent.isComposing) return;
          event.preventDefault();
          act();
        }}
      />
      <Button onClick={discard}>Discard</Button>
      <Button variant="primary" disabled={text.trim() === ""} onClick={save}>
        Save
      </Button>
    </div>
  );
}

function Composer({ terminal }: { terminal: Terminal }) {
  const { id, agent, of_command } = terminal;
  const obstacle = !agent && of_command ? "no_agent" : terminal.obstacle;
  const { text, key } = useDraft(id);
  const [error, setError] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  useEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);

  // The field is free at once for the next prompt, which is sent after this one.
  const add = () => {
    if (text.trim() === "") return;
    setError("");
    setDraft(id, () => "");
    field.current?.focus();
    sending.current = sending.current
      .then(() => host.call("queue.add", { terminal: id, text, key }))
      .catch((failure) => {
        setError(messageOf(failure));
        setDraft(id, (since) => [text, since].filter(Boolean).join("\n"), key);
      });
  };
  return (
    <div className="composer queue-composer">
      <textarea
        className="input"
        ref={field}
        rows={3}
        aria-label="Next prompt"
        placeholder="What should it do next?"
        value={text}
        onChange={(event) => setDraft(id, () => event.target.value)}
        onKeyDown={(event) => {
          if (shortcutOf(event) !== submitKey) return;
          event.preventDefault();
          add();
        }}
      />
      <div className="composer-foot">
        {error ? <p role="alert">{error}</p> : <p>{obstacle && obstacles[obstacle]}</p>}
        <Button variant="primary" disabled={text.trim() === ""} onClick={add}>
          Queue <kbd aria-hidden>{displayKey(submitKey)}</kbd>
        </Button>
      </div>
    </div>
  );
}
