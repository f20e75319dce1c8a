import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const browser = {
  globalSetup: "e2e/harness/build.ts",
  maxWorkers: 2,
  sequence: { groupOrder: 1 }, // after the unit tests, which have another number of workers
  testTimeout: 180_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 50 } },
};

export default defineConfig({
  plugins: [react()],
  build: {
    // Safari stands for the WebKit of macOS and Linux.
    target: ["chrome111", "safari16"],
    // The page is read from memory over loopback, so one large file costs nothing.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
  },
  test: {
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.{ts,tsx}"] } },
      { test: { name: "e2e", include: ["e2e/**/*.test.ts"], ...browser } },
    ],
  },
});
