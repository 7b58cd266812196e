import type { TurnOptions } from './format.ts';

/** The options that change a prompt, with defaults and a request's other fields left out. Undefined if there are none. */
export function optionsInForce({ tools, toolChoice, responseFormat }: TurnOptions): TurnOptions | undefined {
  const options = {
    ...(tools && tools.length !== 0 && { tools }),
    ...(toolChoice && toolChoice !== 'auto' && { toolChoice }),
    ...(responseFormat && responseFormat.type !== 'text' && { responseFormat }),
  };
  return Object.keys(options).length > 0 ? options : undefined;
}

/** Whether the options say something about one turn, which later prompts then leave out. */
export function holdsForOneTurn(options: TurnOptions = {}): boolean {
  const { toolChoice, responseFormat } = optionsInForce(options) ?? {};
  return toolChoice !== undefined || responseFormat !== undefined;
}
