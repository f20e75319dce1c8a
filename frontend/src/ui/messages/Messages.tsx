import "./messages.css";

import { ArrowRight, MessagesSquare } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { useAnswer } from "../../state/useAnswer";
import { usePaced } from "../../state/usePaced";
import type { Message } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { useTerminal, useTopic } from "../../state/store";
import { Exact } from "../inbox/Exact";
import { Banner, Clipped, EmptyState, formatSpan, Panel, useNow } from "../kit";
import { Composer } from "./Composer";
import { threadsOf } from "./threads";

const maxMessages = 200;
const foldChars = 600;
const foldLines = 8;

export function Messages() {
  const version = usePaced(useTopic("messages"));
  const { data: messages, error } = useAnswer("message.list", { limit: maxMessages }, version);
  const now = useNow(10_000);

  // The list follows new messages, unless the person has scrolled up to read.
  const list = useRef<HTMLDivElement>(null);
  const height = useRef(0);
  useLayoutEffect(() => {
    const body = list.current?.parentElement;
    if (!body) return;
    if (body.scrollTop + body.clientHeight > height.current - 40) body.scrollTop = body.scrollHeight;
    height.current = body.scrollHeight;
  }, [messages]);

  return (
    <Panel title="Messages" width={420} footer={<Composer />}>
      <div className="messages" ref={list}>
        {messages?.length === maxMessages && (
          <p className="muted">
            These are the newest; <code>berth messages</code> lists them all.
          </p>
        )}
        {threadsOf(messages ?? []).map(({ first, replies }) => (
          <article key={first.id} className="thread" data-thread={first.id}>
            {[first, ...replies].map((message) => (
              <Item key={message.id} message={message} threaded={message !== first} now={now} />
            ))}
          </article>
        ))}
        {messages?.length === 0 && (
          <EmptyState icon={MessagesSquare} title="No messages yet">
            Hand work to an agent below, or let agents delegate to each other. Each reply appears under its request.
          </EmptyState>
        )}
        {error && <Banner tone="error">{error}</Banner>}
      </div>
    </Panel>
  );
}

function Item({ message, threaded, now }: { message: Message; threaded: boolean; now: number }) {
  const [open, setOpen] = useState(false);
  const start = message.text.slice(0, foldChars).split("\n", foldLines).join("\n");
  const folds = start.length < message.text.trimEnd().length;
  const status = statusOf(message, threaded);
  return (
    <div className={threaded ? "message message-reply" : "message"}>
      <div className="message-head">
        {message.from_program ? <span>A program</span> : <Party id={message.from} />}
        {!threaded && (
          <>
            <ArrowRight size={12} role="img" aria-label="to" />
            <Party id={message.to} />
          </>
        )}
        <time dateTime={message.at} title={new Date(message.at).toLocaleString()}>
          {formatSpan(now - Date.parse(message.at))}
        </time>
      </div>
      <p className="message-text">
        <Exact text={folds && !open ? `${start.replace(/[\ud800-\udbff]$/, "")}…` : message.text.trimEnd()} />
      </p>
      {folds && (
        <button type="button" className="message-fold" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Show less" : "Show all"}
        </button>
      )}
      {status && <p className="message-status">{status}</p>}
    </div>
  );
}

function statusOf({ queued, pending, reply }: Message, threaded: boolean): string {
  if (queued) return "Queued until the agent is idle, with an empty prompt";
  if (pending) return "Awaiting a reply";
  return reply && !threaded ? "A reply to an earlier request" : "";
}

function Party({ id }: { id: string }) {
  const terminal = useTerminal(id);
  if (id === "") return <b>You</b>;
  if (!terminal) return <span>#{id}, closed</span>;
  return (
    <button type="button" onClick={() => selectTerminal(id)}>
      <Clipped text={nameOf(terminal)} />
    </button>
  );
}
