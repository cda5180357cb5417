// The page's content security policy forbids eval. Zod probes for it once, unless this is set before zod loads.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
