interface Props<T> {
  label: string;
  options: readonly T[];
  value: T | undefined;
  onChange(value: T): void;
}

/** One of a few, as a row of buttons. With a single option there is nothing to choose. */
export function Choice<T extends string>({ label, options, value, onChange }: Props<T>) {
  if (options.length < 2) return null;
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}
