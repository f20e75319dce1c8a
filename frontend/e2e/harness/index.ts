export * from "./berth";
export * from "./browser";
export * from "./terminal";
