export const node = (id, fields = {}, contract = {}) => ({
  id,
  agent: {},
  taskPrompt: `Write ${id}.`,
  contract: { outputPath: `${id}.md`, ...contract },
  ...fields,
});

export const stage = (id, nodes, fields = {}) => ({ id, title: `Stage ${id}`, nodes, ...fields });

export const planOf = (...stages) => ({ name: 'Sample', description: 'A plan for a test', stages });

export const COUNT = { type: 'object', required: ['count'], properties: { count: { type: 'integer' } } };
