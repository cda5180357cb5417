import { lines } from '../core/base/text.ts';
import type { Provider } from './provider.ts';

interface Tool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

/** Tells an agent how to call the crew's commands. Some CLIs hide MCP tools from their model until it names them. */
export function toolsPrompt(
  { textCommands, toolName }: Pick<Provider, 'textCommands' | 'toolName'>,
  tools: Tool[],
): string {
  if (!textCommands) {
    const names = toolName && `: ${tools.map(({ name }) => toolName.replace('{tool}', name)).join(', ')}`;
    return `The crew's tools come from the MCP server \`crew\`${names ?? ''}.`;
  }
  return lines(
    'To call a crew command, write ⟦⟦ NAME {"field": "value"} ⟧⟧ in your reply, outside any code block or quotes. ' +
      'Results and errors come in your next prompt. HELP lists more than these:',
    ...tools
      .filter(({ name }) => name !== 'command')
      .map(
        ({ name, description, inputSchema }) => `${name.toUpperCase()}: ${description} ${JSON.stringify(inputSchema)}`,
      ),
  );
}
