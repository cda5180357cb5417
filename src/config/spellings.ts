export type Layer = Record<string, unknown>;

export const isMapping = (value: unknown): value is Layer =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const plain = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

const mapped = (value: unknown, change: (key: string, field: unknown) => [string, unknown]) =>
  isMapping(value) ? Object.fromEntries(Object.entries(value).map(([key, field]) => change(key, field))) : value;

function role(key: string, value: unknown): [string, unknown] {
  const name = plain(key)
    .replace(/^fe(?=dev|reviewer)/, 'frontend')
    .replace(/reviewers$/, 'reviewer');
  const names = typeof value === 'string' ? value.split(',').filter((each) => each.trim()) : undefined;
  const given = names?.length === 0 ? null : name.endsWith('reviewer') ? (names ?? value) : value;
  return [name === plain(key) ? key : name, given];
}

/** `model`, `model:effort`, or those two as keys. */
function modelText(value: unknown): unknown {
  if (!isMapping(value)) return value ?? '';
  const { model, effort, reasoningeffort } = Object.fromEntries(
    Object.entries(value).map(([key, field]) => [plain(key), field]),
  );
  const text = [model, effort ?? reasoningeffort]
    .map((part) => part ?? '')
    .join(':')
    .replace(/:$/, '');
  return text || Object.keys(value).length === 0 || model !== undefined ? text : value;
}

function models(value: unknown): unknown {
  if (!isMapping(value)) return value;
  const rest: Layer = {};
  const agents: Layer = {};
  for (const [key, field] of Object.entries(value)) {
    const text = ['defaults', 'agents'].includes(plain(key)) ? undefined : modelText(field);
    if (typeof text !== 'string') rest[key] = field;
    else if (text) agents[key] = text;
  }
  return Object.keys(agents).length > 0
    ? { ...rest, agents: { ...(isMapping(rest.agents) && rest.agents), ...agents } }
    : rest;
}

/** Brings the short forms, which are also those of a Codeswarm `config.yaml`, to the schema's. */
export const respell = (layer: unknown): unknown =>
  mapped(layer, (key, value) => {
    if (plain(key) === 'roles') return [key, mapped(value, role)];
    if (plain(key) === 'hooks') return [key, mapped(value, (name, hook) => [name, hook === '' ? [] : hook])];
    return [key, plain(key) === 'models' ? models(value) : value];
  });
