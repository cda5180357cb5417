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

/** What a form submits, by name. */
export const fieldsOf = (form: HTMLFormElement): Fields =>
  Object.fromEntries(Array.from(new FormData(form), ([name, value]) => [name, String(value)]));

/**
 * The fields that the user has changed, if any. A draft holds only those, since the others would undo whatever is changed
 * elsewhere before the draft is saved.
 */
export function editsOf(form: HTMLFormElement): Fields | undefined {
  const edited = controlsOf(form).filter((control) => textOf(control) !== defaultOf(control));
  return edited.length > 0 ? Object.fromEntries(edited.map((control) => [control.name, textOf(control)])) : undefined;
}

/** Gives each field its edited value, or else its default. */
export function showEdits(form: HTMLFormElement, edits: Fields): void {
  for (const control of controlsOf(form)) {
    const text = edits[control.name] ?? defaultOf(control);
    if (isCheckbox(control)) control.checked = text === 'true';
    else control.value = text;
  }
}
