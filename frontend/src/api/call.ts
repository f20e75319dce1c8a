import { host } from "./link";

export { ApiError, messageOf } from "./link";
export const call = host.call.bind(host);
