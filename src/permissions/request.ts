/** What an agent asks permission to do, in a form that does not depend on the agent's protocol. */
export interface PermissionRequest {
  /** Searching counts as `read`; deleting and moving count as `edit`. */
  kind: 'read' | 'edit' | 'execute' | 'fetch' | 'other';
  title: string;
  /** The files involved, as the agent named them. */
  paths: string[];
  /** The shell command, for `execute`, with any `bash -lc` that the provider wraps around it taken off. */
  command?: string;
  /** The folder that the command runs in, where the agent names one. */
  cwd?: string;
  /** The address, for `fetch`. */
  url?: string;
}
