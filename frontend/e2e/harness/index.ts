export * from "./berth";
export * from "./browser";
