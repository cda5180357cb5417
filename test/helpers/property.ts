/** The settings for `fc.assert`: a fixed seed, and the given number of cases unless `PROPERTY_RUNS` sets another. */
export const seeded = (runs: number) => ({ seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? runs) });
