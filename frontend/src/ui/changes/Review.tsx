import { useAnswer } from "../../state/useAnswer";
import { Banner } from "../kit";
import { Files } from "./ChangesPanel";

/** A whole review of a checkout against its base. It fills its parent. */
export function Review({ folder }: { folder: string }) {
  const request = { folder };
  const { data, error } = useAnswer("changes.list", request);
  return (
    <div className="panel-body">
      {error && <Banner tone="error">{error}</Banner>}
      {data && <Files changes={data} request={request} comments={[]} />}
    </div>
  );
}
