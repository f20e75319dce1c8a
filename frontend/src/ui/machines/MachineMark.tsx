import { Server } from "lucide-react";

/** Says that something is on another machine. For this one it draws nothing. */
export function MachineMark({ name }: { name: string }) {
  if (!name) return null;
  return (
    <span className="machine-mark" title={`On ${name}`}>
      <Server size={11} aria-hidden />
      <bdi className="truncate">{name}</bdi>
    </span>
  );
}
