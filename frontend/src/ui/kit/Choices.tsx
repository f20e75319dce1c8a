import { useId } from "react";

interface ChoicesProps<T extends string> {
  label: string;
  /** Each value's title. */
  choices: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

/** One of a few values, all in sight. */
export function Choices<T extends string>({ label, choices, value, onChange }: ChoicesProps<T>) {
  const name = useId();
  return (
    <div className="choices" role="radiogroup" aria-label={label}>
      {(Object.keys(choices) as T[]).map((choice) => (
        <label key={choice}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
          {choices[choice]}
        </label>
      ))}
    </div>
  );
}
