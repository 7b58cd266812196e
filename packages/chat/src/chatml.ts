export const TURN_START = '<|im_start|>';
export const TURN_END = '<|im_end|>';

export const CHATML =
  `{% for message in messages %}{{ '${TURN_START}' + message.role + '\\n' + message.content + '${TURN_END}\\n' }}` +
  `{% endfor %}{% if add_generation_prompt %}{{ '${TURN_START}assistant\\n' }}{% endif %}`;
