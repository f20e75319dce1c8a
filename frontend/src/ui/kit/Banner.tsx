import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const icons = { info: Info, warning: TriangleAlert, error: CircleAlert };

interface BannerProps {
  tone?: keyof typeof icons;
  actions?: ReactNode;
  children: ReactNode;
}

/** A strip that says one thing, with what can be done about it. */
export function Banner({ tone = "info", actions, children }: BannerProps) {
  const Icon = icons[tone];
  return (
    <div className={`banner banner-${tone}`} role={tone === "error" ? "alert" : "status"}>
      <Icon size={15} aria-hidden />
      <div className="banner-text">{children}</div>
      {actions && <div className="banner-actions">{actions}</div>}
    </div>
  );
}
