// The syntax of .spk. The parser sees tokens after compiler/syntax/antlr/token_filter.cpp has
// dropped the line ends that end nothing, and has turned keywords that are used as names into names.
grammar Spk;

program: statements EOF;
statements: statement? (END statement?)*;
block: '{' statements '}';

statement
    : 'import' (path += NAME ('.' path += NAME)* | STRING) ('as' alias = NAME)?  # import_
    | keyword = ('let' | 'var') pattern '=' expression                           # declaration
    | 'fn' NAME parameters body                                                  # function
    | 'cast'? 'brick' NAME parameters ('when' expression)? block                 # brick
    | branch                                                                     # if_
    | 'for' pattern 'in' expression block                                        # for_
    | 'while' expression block                                                   # while_
    | 'return' expression?                                                       # return_
    | keyword = ('break' | 'continue')                                           # jump
    | 'assert' expression (',' expression)?                                      # assert_
    | 'param' name = NAME ':' type = NAME ('=' expression)?                      # param
    | 'population' NAME ('[' expression (',' expression)* ']')? fields?          # population
    | 'connect' 'all'? expression '->' expression fields?                        # connect
    | keyword = ('input' | 'output') NAME '=' expression                         # port
    | 'stop' keyword = ('after' | 'when') expression                             # stop
    | 'runs' expression                                                          # runs
    | 'test' STRING block                                                        # test
    | expression (op = ('=' | UPDATE) expression)?                               # assignment
    ;

branch: 'if' expression block ('else' (branch | block))?;
pattern: part (',' part)*;
part: NAME | '(' pattern ')' | bracket = '[' pattern ']';
parameters: '(' (parameter (',' parameter)* ','?)? ')';
parameter: name = NAME (':' codings += NAME ('|' codings += NAME)*)? ('=' expression)?;
body: block | '=>' expression;
fields: '{' (field ((',' | END) field?)*)? '}';
field: key = (NAME | STRING) (':' expression)?;

expression
    : 'readout' expression                                   # readout
    | 'fn' parameters body                                   # lambda
    | operation ('if' operation 'else' expression)?          # conditional
    ;

// Tightest first, as in Python.
operation
    : atom                                                                     # primary
    | operation '(' (argument (',' argument?)*)? ')'                           # call
    | operation '[' subscript (',' subscript)* ']'                             # index
    | operation '.' NAME                                                       # member
    | <assoc = right> operation op = '**' operation                            # binary
    | op = ('-' | '+' | '~') operation                                         # unary
    | operation op = ('*' | '/' | '//' | '%' | '@') operation                  # binary
    | operation op = ('+' | '-') operation                                     # binary
    | operation op = ('<<' | '>>') operation                                   # binary
    | operation op = '&' operation                                             # binary
    | operation op = '^' operation                                             # binary
    | operation op = '|' operation                                             # binary
    | operation 'as' NAME                                                      # recode
    | operation (op = ('==' | '!=' | '<' | '<=' | '>' | '>=' | 'in') | 'not' 'in') operation  # comparison
    | op = 'not' operation                                                     # unary
    | operation op = 'and' operation                                           # binary
    | operation op = 'or' operation                                            # binary
    ;

atom
    : value = (INTEGER | FLOAT | STRING | 'true' | 'false' | 'null')  # literal
    | NAME                                                            # name
    | '(' (expression (clause+ | (commas += ',' expression?)*))? ')'  # group
    | '[' (expression (clause+ | (',' expression?)*))? ']'            # list
    | fields                                                          # record
    | keyword = ('run' | 'load') block                                # network
    ;

clause: 'for' pattern 'in' operation ('if' operation)?;
argument: (NAME ':')? expression clause*;
subscript: '...' | expression slice? | slice;
slice: ':' end = expression? (':' stride = expression?)?;

ALL: 'all';
AND: 'and';
AFTER: 'after';
AS: 'as';
ASSERT: 'assert';
BREAK: 'break';
BRICK: 'brick';
CAST: 'cast';
CONNECT: 'connect';
CONTINUE: 'continue';
ELSE: 'else';
FN: 'fn';
FOR: 'for';
IF: 'if';
IMPORT: 'import';
IN: 'in';
INPUT: 'input';
LET: 'let';
LOAD: 'load';
NOT: 'not';
OR: 'or';
OUTPUT: 'output';
PARAM: 'param';
POPULATION: 'population';
READOUT: 'readout';
RETURN: 'return';
RUN: 'run';
RUNS: 'runs';
STOP: 'stop';
TEST: 'test';
VAR: 'var';
WHEN: 'when';
WHILE: 'while';

TRUE: 'true';
FALSE: 'false';
NULL_: 'null';
NAME: [A-Za-z_] [A-Za-z0-9_]*;
INTEGER: DIGITS | '0x' [0-9A-Fa-f_]+ | '0b' [01_]+;
FLOAT: (DIGITS '.' DIGITS? | '.' DIGITS) EXPONENT? | DIGITS EXPONENT;
STRING: '"' (~["\\\n] | '\\' ~'\n')* '"' | '\'' (~['\\\n] | '\\' ~'\n')* '\'';

UPDATE: ('+' | '-' | '*' | '/' | '//' | '%' | '&' | '|' | '^' | '<<' | '>>') '=';
END: '\n' | ';';
COMMENT: '#' ~'\n'* -> skip;
BLANK: ([ \t\r]+ | '\\' '\r'? '\n') -> skip;
STRAY: .;

fragment DIGITS: [0-9] [0-9_]*;
fragment EXPONENT: [eE] [+-]? DIGITS;
