// A check's result and a pull request, each in a few characters.
import "./landing.css";
import {
  Check,
  CircleDotDashed,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  X,
} from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { openURL } from "../../api/system";
import type { CheckResult } from "../../api/wire";
import { usePage } from "../../state/store";
import { toastError } from "../kit";

const results = {
  running: { Icon: CircleDotDashed, tone: "state-working" },
  passed: { Icon: Check, tone: "state-done" },
  failed: { Icon: X, tone: "state-failed" },
};

export function CheckMark({ result }: { result: CheckResult }) {
  const { Icon, tone } = results[result];
  return (
    <span className={`land-mark ${tone}`}>
      <Icon size={12} aria-hidden />
      Check {result}
    </span>
  );
}

const requestIcons = {
  open: GitPullRequest,
  draft: GitPullRequestDraft,
  merged: GitMerge,
  closed: GitPullRequestClosed,
};

/** A link to a checkout's pull request, if it has one. */
export function PullRequestLink({ root, tabIndex }: { root: string; tabIndex?: number }) {
  const request = usePage(useShallow(({ topics }) => ({ ...topics.pull_requests?.[root], failed: undefined })));
  const { number, url, title, state, checks } = request;
  if (!url || !state) return null;
  const Icon = requestIcons[state];
  const result = checks && results[checks];
  const label = `Pull request #${number}, ${state}${checks ? `, checks ${checks}` : ""}`;
  return (
    <button
      type="button"
      role="link"
      className="land-mark land-request"
      tabIndex={tabIndex}
      aria-label={label}
      title={`${label}\n${title}`}
      onClick={({ detail }) => detail < 2 && void openURL(url).catch(toastError)}
    >
      <Icon size={12} aria-hidden />#{number}
      {result && <result.Icon size={12} className={result.tone} aria-hidden />}
    </button>
  );
}
