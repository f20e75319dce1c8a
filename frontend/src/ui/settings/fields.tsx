// Each field is one key of config.toml. It shows a change at once, and the host's value again once that is saved.
import { useId, useState, type ReactNode } from "react";
import { host, messageOf } from "../../api/link";

interface FieldProps<T> {
  /** The full key. */
  name: string;
  label: string;
  hint?: ReactNode;
  value: T;
}

function useSetting<T>(name: string, value: T) {
  const [pending, setPending] = useState<{ shown: T; over: T } | null>(null);
  const [error, setError] = useState("");
  if (pending && pending.over !== value) setPending(null);
  const save = (shown: T, stored: unknown = shown) => {
    setPending({ shown, over: value });
    setError("");
    host.call("settings.set", { values: { [name]: stored } }).catch((failure) => {
      setPending(null);
      setError(messageOf(failure));
    });
  };
  return { id: useId(), shown: pending ? pending.shown : value, error, save };
}

interface RowProps {
  id: string;
  label: string;
  hint?: ReactNode;
  error?: string;
  children: ReactNode;
}

export function Row({ id, label, hint, error, children }: RowProps) {
  return (
    <div className="setting">
      <div>
        <label htmlFor={id}>{label}</label>
        {hint && <p className="setting-hint">{hint}</p>}
      </div>
      {children}
      {error && (
        <p className="setting-error" role="alert">
          {error}
        </p>
      )}
    </div>
  );
}

export function Switch({ name, value, ...row }: FieldProps<boolean>) {
  const { id, shown, error, save } = useSetting(name, value);
  return (
    <Row {...row} {...{ id, error }}>
      <input id={id} type="checkbox" role="switch" checked={shown} onChange={(event) => save(event.target.checked)} />
    </Row>
  );
}

export function Choice({ name, value, choices, ...row }: FieldProps<string> & { choices: Record<string, string> }) {
  const { id, shown, error, save } = useSetting(name, value);
  return (
    <Row {...row} {...{ id, error }}>
      <div className="setting-choices" role="radiogroup" aria-label={row.label}>
        {Object.entries(choices).map(([choice, title]) => (
          <label key={choice}>
            <input type="radio" name={id} checked={choice === shown} onChange={() => save(choice)} />
            {title}
          </label>
        ))}
      </div>
    </Row>
  );
}

interface TextProps extends FieldProps<string> {
  placeholder?: string;
  suggestions?: string[];
  numeric?: boolean;
  /** From the text to the value that is stored. */
  parse?: (text: string) => unknown;
}

/** Saves on Enter, or on leaving. Emptying it brings the default back. */
export function Text({ name, value, placeholder, suggestions, numeric, parse, ...row }: TextProps) {
  const { id, shown, error, save } = useSetting(name, value);
  const [typed, setTyped] = useState<string | null>(null);
  const commit = () => {
    setTyped(null);
    const text = typed?.trim();
    if (text === undefined || text === value) return;
    // What is stored may be spelled otherwise, so the field goes back to the host's value.
    save(value, parse ? parse(text) : text === "" ? null : numeric && /^\d+$/.test(text) ? Number(text) : text);
  };
  return (
    <Row {...row} {...{ id, error }}>
      <input
        id={id}
        className={numeric ? "input setting-number" : "input"}
        inputMode={numeric ? "numeric" : undefined}
        list={suggestions && `${id}-list`}
        placeholder={placeholder}
        autoComplete="off"
        spellCheck={false}
        value={typed ?? shown}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={commit}
        onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && commit()}
      />
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </Row>
  );
}
