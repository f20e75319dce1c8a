import type { Feature } from "../features";
import "./firstrun.css";
import { Welcome } from "./Welcome";

export default { welcome: Welcome } satisfies Feature;
