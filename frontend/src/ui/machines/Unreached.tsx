import { awayOf } from "../../state/standing";
import { useTopic } from "../../state/store";
import { Banner } from "../kit";

/** Names the machines that a list or a search could not ask. */
export function Unreached() {
  const names =
    useTopic("machines")
      ?.filter(awayOf)
      .map(({ name }) => name) ?? [];
  if (names.length === 0) return null;
  return <Banner>Unreachable, and so not asked: {names.join(", ")}.</Banner>;
}
