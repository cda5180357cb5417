export type Fields = Record<string, string>;

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const controlsOf = (form: HTMLFormElement) => [...form.querySelectorAll<Control>('[name]')];

const isCheckbox = (control: Control): control is HTMLInputElement & { type: 'checkbox' } =>
  control.type === 'checkbox';

const textOf = (control: Control): string => (isCheckbox(control) ? String(control.checked) : control.value);

function defaultOf(control: Control): string {
  if (isCheckbox(control)) return String(control.defaultChecked);
  if (!(control instanceof HTMLSelectElement)) return control.defaultValue;
  const options = [...control.options];
  return (options.find(({ defaultSelected }) => defaultSelected) ?? options[0])?.value ?? '';
}

const byName = (controls: Control[], read: (control: Control) => string): Fields =>
  Object.fromEntries(controls.map((control) => [control.name, read(control)]));

/** What a form's fields hold. A checkbox holds `true` or `false`. */
export const fieldsOf = (form: HTMLFormElement): Fields => byName(controlsOf(form), textOf);

export const defaultsOf = (form: HTMLFormElement): Fields => byName(controlsOf(form), defaultOf);

export const labelOf = (form: HTMLFormElement, name: string): string =>
  controlsOf(form).find((control) => control.name === name)?.labels?.[0]?.firstChild?.textContent || name;

/**
 * The fields that the user has changed, if any. A draft holds only those, since the others would undo whatever is changed
 * elsewhere before the draft is saved.
 */
export function editsOf(form: HTMLFormElement): Fields | undefined {
  const edited = controlsOf(form).filter((control) => textOf(control) !== defaultOf(control));
  return edited.length > 0 ? byName(edited, textOf) : undefined;
}

/** Gives each field its edited value, or else its default. */
export function showEdits(form: HTMLFormElement, edits: Fields): void {
  for (const control of controlsOf(form)) {
    const text = edits[control.name] ?? defaultOf(control);
    // Setting the same value would wipe a half-typed number, which reads as empty.
    if (text === textOf(control)) continue;
    if (isCheckbox(control)) control.checked = text === 'true';
    else control.value = text;
  }
}
