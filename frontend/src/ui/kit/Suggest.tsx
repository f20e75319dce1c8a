import { useId, useState, type ComponentProps, type KeyboardEvent } from "react";
import { Clipped } from "./Clipped";

const maxShown = 7;

type SuggestProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: string;
  suggestions: string[];
  onChange: (value: string) => void;
  onPick?: (value: string) => void;
};

/** A field that offers values once it is typed in, clicked, or asked with the down arrow. */
export function Suggest({
  value,
  suggestions,
  onChange,
  onPick = onChange,
  onKeyDown,
  onBlur,
  ...input
}: SuggestProps) {
  const list = useId();
  const [open, setOpen] = useState(false);
  const [marked, setMarked] = useState<string>();
  const shown = open ? suggestions.filter((suggestion) => suggestion !== value).slice(0, maxShown) : [];
  const at = marked === undefined ? -1 : shown.indexOf(marked);
  const close = () => {
    setOpen(false);
    setMarked(undefined);
  };
  const pick = (picked: string) => {
    close();
    onPick(picked);
  };
  const steer = (event: KeyboardEvent<HTMLInputElement>) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      setOpen(true);
      setMarked(event.key === "ArrowDown" ? shown[at + 1] : shown[at - 1]);
    } else if (event.key === "Enter" && at >= 0) {
      pick(shown[at]!);
    } else if (event.key === "Escape" && shown.length > 0) {
      close();
    } else {
      return onKeyDown?.(event);
    }
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <div className="suggest">
      <input
        {...input}
        role="combobox"
        aria-expanded={shown.length > 0}
        aria-controls={list}
        aria-activedescendant={at >= 0 ? `${list}-${at}` : undefined}
        value={value}
        onChange={(event) => {
          setOpen(true);
          onChange(event.target.value);
        }}
        onClick={() => setOpen(true)}
        onKeyDown={steer}
        onBlur={(event) => {
          close();
          onBlur?.(event);
        }}
      />
      <ul
        id={list}
        role="listbox"
        aria-label="Suggestions"
        hidden={shown.length === 0}
        onMouseDown={(event) => event.preventDefault()}
      >
        {shown.map((suggestion, i) => (
          <li
            key={suggestion}
            id={`${list}-${i}`}
            role="option"
            aria-selected={i === at}
            onClick={() => pick(suggestion)}
          >
            <Clipped text={suggestion} />
          </li>
        ))}
      </ul>
    </div>
  );
}
