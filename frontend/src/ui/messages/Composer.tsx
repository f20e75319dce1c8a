import { ChevronDown } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import { displayKey, shortcutOf, submitKey } from "../../commands/keys";
import { openPanel } from "../../state/focus";
import { nameOf } from "../../state/names";
import { useSelectedTerminal, useTerminals } from "../../state/store";
import { Button, Clipped, uniqueKey } from "../kit";
import { pickTerminal } from "../palette/Palette";

/** The draft outlives the panel. `key` names it to the host, so sending it again after an error is safe. */
const useDraft = create(() => ({ to: "", text: "", key: "", focusRequests: 0 }));

function edit(change: { to?: string; text?: string }): void {
  useDraft.setState({ ...change, key: uniqueKey() });
}

export function delegateTo(id: string): void {
  edit({ to: id });
  useDraft.setState(({ focusRequests }) => ({ focusRequests: focusRequests + 1 }));
  openPanel("messages");
}

export function Composer() {
  const { to, text, key, focusRequests } = useDraft();
  const terminals = useTerminals();
  const selected = useSelectedTerminal();
  // A draft keeps its addressee: it never passes to whichever tab is selected later.
  const target = terminals.find(({ id }) => id === to) ?? (text === "" ? selected : undefined);
  const [sending, setSending] = useState(false);
  const [error, setError] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), [focusRequests]);

  const ready = target !== undefined && text.trim() !== "" && !sending;
  const send = async () => {
    if (!ready) return;
    setSending(true);
    setError("");
    try {
      await host.call("message.delegate", { to: target.id, text, key });
      if (useDraft.getState().key === key) edit({ to: "", text: "" });
      field.current?.focus();
    } catch (failure) {
      setError(messageOf(failure));
    }
    setSending(false);
  };

  const hint =
    target && (target.agent ? "It is typed once the agent is idle." : "No agent here: it is stored, never typed.");
  return (
    <div className="composer">
      <div className="composer-to">
        To
        <Button aria-haspopup="dialog" onClick={() => pickTerminal("Send to which terminal?", terminals, delegateTo)}>
          <Clipped text={target ? nameOf(target) : "Choose a terminal"} />
          <ChevronDown size={14} aria-hidden />
        </Button>
      </div>
      <textarea
        className="input"
        ref={field}
        rows={3}
        aria-label="Message"
        placeholder="What should it do?"
        value={text}
        onChange={(event) => edit({ to: target?.id ?? "", text: event.target.value })}
        onKeyDown={(event) => {
          if (shortcutOf(event) !== submitKey) return;
          event.preventDefault();
          void send();
        }}
      />
      <div className="composer-foot">
        {error ? <p role="alert">{error}</p> : <p>{hint}</p>}
        <Button variant="primary" disabled={!ready} onClick={() => void send()}>
          Delegate <kbd aria-hidden>{displayKey(submitKey)}</kbd>
        </Button>
      </div>
    </div>
  );
}
