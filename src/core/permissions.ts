/** What an agent asks leave to do, free of any protocol. */
export interface PermissionRequest {
  kind: 'read' | 'edit' | 'execute' | 'fetch' | 'other';
  title: string;
  /** The files involved, as the agent named them. */
  paths: string[];
  /** The shell command, for `execute`. */
  command?: string;
}
