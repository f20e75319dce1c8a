import "./messages.css";

import { ArrowRight, MessagesSquare } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { useLists } from "../../state/useLists";
import { host } from "../../api/link";
import type { Message } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { useTerminal } from "../../state/store";
import { Banner, Clipped, EmptyState, Folded, formatSpan, Panel, toastError, useNow } from "../kit";
import { Unreached } from "../machines/Unreached";
import { Composer } from "./Composer";
import { inOneList, statusOf, threadsOf } from "./threads";

const maxMessages = 200;

export function Messages() {
  const { lists, error } = useLists("message.list", { limit: maxMessages }, ["messages"]);
  const messages = lists && inOneList(lists);
  const now = useNow(10_000);

  // The list follows new messages, unless the person has scrolled up to read.
  const list = useRef<HTMLDivElement>(null);
  const height = useRef(0);
  useLayoutEffect(() => {
    const body = list.current?.parentElement;
    if (!body) return;
    if (body.scrollTop + body.clientHeight > height.current - 40) body.scrollTop = body.scrollHeight;
    height.current = body.scrollHeight;
  }, [lists]);

  return (
    <Panel title="Messages" width={420} footer={<Composer />}>
      <div className="messages" ref={list}>
        {lists?.some((own) => own.length === maxMessages) && (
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
        <Unreached />
        {error && <Banner tone="error">{error}</Banner>}
      </div>
    </Panel>
  );
}

function Item({ message, threaded, now }: { message: Message; threaded: boolean; now: number }) {
  const target = useTerminal(message.to);
  const { text: status, remedy } = statusOf(message, target, threaded);
  const remedies = {
    Resume: () => runCommand("agent.resume", target),
    Continue: () => runCommand("queue.continue", target),
    "Send again": () => {
      const again = { to: message.to, text: message.text, key: `again ${message.id}` };
      host.call("message.delegate", again).catch(toastError);
    },
  };
  return (
    <div className={threaded ? "message message-reply" : "message"}>
      <div className="message-head">
        <Sender message={message} />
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
      <Folded className="message-text" text={message.text} />
      {status && (
        <p className="message-status">
          {status}
          {remedy && (
            <button type="button" className="link" onClick={remedies[remedy]}>
              {remedy}
            </button>
          )}
        </p>
      )}
    </div>
  );
}

function Sender({ message: { from, from_program, abroad } }: { message: Message }) {
  const known = useTerminal(abroad);
  if (known ?? !from_program) return <Party id={known?.id ?? from} />;
  return <span>{abroad ?? "A program"}</span>;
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
