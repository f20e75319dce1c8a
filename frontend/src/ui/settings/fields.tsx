// Each field is one key of config.toml. It shows a change at once, and the host's value again once that is saved.
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { host, messageOf } from "../../api/link";
import type { Scheme } from "../../api/wire";
import { colorsOf, schemes } from "../../state/schemes";
import { usePage } from "../../state/store";
import { Choices, Suggest } from "../kit";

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

/** `agree` asks the person before it is turned off. */
export function Switch({ name, value, agree, ...row }: FieldProps<boolean> & { agree?: () => Promise<boolean> }) {
  const { id, shown, error, save } = useSetting(name, value);
  const turn = (on: boolean) => (on || !agree ? save(on) : void agree().then((agreed) => agreed && save(on)));
  return (
    <Row {...row} {...{ id, error }}>
      <input id={id} type="checkbox" role="switch" checked={shown} onChange={(event) => turn(event.target.checked)} />
    </Row>
  );
}

export function Choice({ name, value, choices, ...row }: FieldProps<string> & { choices: Record<string, string> }) {
  const { id, shown, error, save } = useSetting(name, value);
  return (
    <Row {...row} {...{ id, error }}>
      <Choices label={row.label} choices={choices} value={shown} onChange={save} />
    </Row>
  );
}

/** Each scheme, drawn in its own colours. */
export function SchemeChoice({ name, value, ...row }: FieldProps<Scheme>) {
  const { id, shown, error, save } = useSetting(name, value);
  const theme = usePage((state) => state.theme);
  return (
    <Row {...row} {...{ id, error }}>
      <div className="schemes" role="radiogroup" aria-label={row.label}>
        {(Object.keys(schemes) as Scheme[]).map((scheme) => {
          const { foreground, background, ansi } = colorsOf(scheme, theme);
          return (
            <label key={scheme} style={{ color: foreground, background }}>
              <input type="radio" name={id} checked={scheme === shown} onChange={() => save(scheme)} />
              {schemes[scheme].title}
              <span className="scheme-hues">
                {ansi.slice(1, 7).map((hue) => (
                  <span key={hue} style={{ background: hue }} />
                ))}
              </span>
            </label>
          );
        })}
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
  /** Asks the person before a value is stored, if there is a need. Null is the default. */
  agree?: (stored: unknown) => Promise<boolean>;
}

/** Saves on Enter, or on leaving. Emptying it brings the default back. */
export function Text({ name, value, placeholder, suggestions, numeric, parse, agree, ...row }: TextProps) {
  const { id, shown, error, save } = useSetting(name, value);
  const [typed, setTyped] = useState<string | null>(null);
  const commit = async (text = typed?.trim()) => {
    setTyped(null);
    if (text === undefined || text === value) return;
    const digits = numeric && /^\d+$|^\d{1,3}(,\d{3})+$/.test(text);
    const stored = parse ? parse(text) : text === "" ? null : digits ? Number(text.replaceAll(",", "")) : text;
    // What is stored may be spelled otherwise, so the field goes back to the host's value.
    if (!agree || (await agree(stored))) save(value, stored);
  };
  const field = {
    id,
    className: numeric ? "input setting-number" : "input",
    placeholder,
    autoComplete: "off",
    spellCheck: false,
    value: typed ?? shown,
    onBlur: () => void commit(),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
      event.preventDefault();
      void commit();
    },
  };
  return (
    <Row {...row} {...{ id, error }}>
      {suggestions ? (
        <Suggest {...field} suggestions={suggestions} onChange={setTyped} onPick={(text) => void commit(text)} />
      ) : (
        <input
          {...field}
          inputMode={numeric ? "numeric" : undefined}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
    </Row>
  );
}
