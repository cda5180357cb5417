// The page's policy forbids eval, and zod would try it once unless it is told so before it loads.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
