import { useEffect, useId, useRef, useState } from "react";
import { host, messageOf } from "../../api/link";
import { onMachine } from "../../api/machines";
import { openShell } from "../../commands/tabs";
import { useTopic } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button, closeDialog, Dialog, sentence, Spinner, Suggest, toast, toastError } from "../kit";
import { logIn } from "./login";
import { sshArguments, suggestName } from "./words";

const maxOffered = 8;

export function AddDialog() {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [named, setNamed] = useState("");
  const [home, setHome] = useState("");
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  const machines = useTopic("machines") ?? [];
  const hosts = useAnswer("machine.hosts", {}).data ?? [];
  const unadded = hosts.filter((known) => !machines.some(({ args, version }) => version && args.includes(known)));

  const open = useRef(false);
  useEffect(() => {
    open.current = true;
    return () => void (open.current = false);
  }, []);
  const add = async (destination: string) => {
    if (busy) return;
    const args = sshArguments(destination);
    const name = named.trim() || suggestName(args);
    setTyped(destination);
    if (args.length === 0) return setError("Say where ssh is to connect.");
    setError("");
    setBusy(true);
    try {
      if (!(await logIn(name, () => host.call("machine.add", { name, args, home: home.trim() })))) return;
      if (!open.current) return void toast(`${name} is connected.`);
      closeDialog();
      openShell([onMachine(name, "~")]).catch(toastError);
    } catch (failure) {
      if (open.current) setError(sentence(messageOf(failure)));
      else toastError(failure);
    } finally {
      setBusy(false);
    }
  };

  const footer = (
    <>
      <span className="machine-progress">{busy && <Spinner label="Connecting, and putting Berth there…" />}</span>
      <Button onClick={closeDialog}>{busy ? "Hide" : "Cancel"}</Button>
      <Button type="submit" variant="primary" aria-disabled={busy}>
        Add
      </Button>
    </>
  );
  return (
    <Dialog
      title="Add a machine"
      description="Its terminals and agents go on while this one is shut. Berth uses your own ssh, with its config and keys."
      width={560}
      footer={footer}
      onSubmit={() => void add(typed)}
    >
      <div className="field">
        <label htmlFor={id}>Connect to</label>
        <Suggest
          id={id}
          className="input"
          suggestions={unadded.filter(
            (known) => typed !== "" && known.toLowerCase().includes(typed.trim().toLowerCase()),
          )}
          placeholder="A name from your ssh config, or me@host -p 2222"
          autoFocus
          autoComplete="off"
          spellCheck={false}
          value={typed}
          onChange={(text) => {
            setTyped(text);
            setError("");
          }}
        />
        {unadded.length > 0 && (
          <div className="machine-hosts" role="group" aria-label="From your ssh config">
            {unadded.slice(0, maxOffered).map((known) => (
              <Button key={known} title={`Add ${known}`} onClick={() => void add(known)}>
                <span className="truncate">{known}</span>
              </Button>
            ))}
          </div>
        )}
      </div>
      <div className="machine-fields">
        <label className="field">
          <span>Name</span>
          <input
            className="input"
            spellCheck={false}
            placeholder={suggestName(sshArguments(typed))}
            value={named}
            onChange={(event) => setNamed(event.target.value)}
          />
        </label>
        <label className="field">
          <span>Berth's folder there</span>
          <input
            className="input"
            spellCheck={false}
            placeholder="~/.local/share/berth"
            value={home}
            onChange={(event) => setHome(event.target.value)}
          />
        </label>
      </div>
      {error && (
        <p className="machine-problem machine-error" role="alert">
          {error}
        </p>
      )}
    </Dialog>
  );
}
