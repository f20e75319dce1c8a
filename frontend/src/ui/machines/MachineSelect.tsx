import { useMachineNames } from "../../state/machines";

/** Picks a machine, where there is more than this one. */
export function MachineSelect({ value, onChange }: { value: string; onChange: (machine: string) => void }) {
  const others = useMachineNames();
  if (others.length === 0) return null;
  return (
    <select
      className="input machine-select"
      aria-label="Machine"
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">This machine</option>
      {others.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
