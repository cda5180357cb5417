const OUR_SECRETS = ['SERVER_SECRET', 'TELEGRAM_BOT_TOKEN'];

/** The environment that agents inherit: Flightdeck's own, without its secrets. */
export const inheritedFrom = (env: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || OUR_SECRETS.includes(name) ? [] : [[name, value]],
    ),
  );
