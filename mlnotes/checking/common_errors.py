"""The errors that learners meet most, in plain words. The first entry that fits is used."""

# (name, pattern, explanation); \1 is the pattern's first group. The pattern is sought in
# "TypeName: message [operation]", where the operation is an operator such as *, or "call".
COMMON_ERRORS = [
    (
        "placeholder_left",
        r"^NotImplementedError",
        "The placeholder is still there. Delete that line, and end with a return.",
    ),
    (
        "caret",
        r"bitwise_xor|operand type\(s\) for \^",
        "In Python ^ is not a power but XOR, an operation on bits. Write a power with **.",
    ),
    (
        "invert_for_inverse",
        r"ufunc 'invert'",
        "np.invert and ~ turn True into False, and do not work on numbers. For the opposite of a "
        "0 or 1 write a == 0; for the inverse of a matrix, np.linalg.inv.",
    ),
    (
        "comparison_needs_brackets",
        r"bitwise_(and|or)|operand type\(s\) for [&|]",
        "& and | join arrays of True and False, and are worked out before <, > and ==. Make each "
        "side a comparison in brackets of its own: (a < b) & (b < c).",
    ),
    (
        "function_is_no_model",
        r"'function' object has no attribute '(predict|fit)'",
        r"This is a plain function, with no .\1. Call it directly: f(X).",
    ),
    (
        "third_operand",
        r"output array is not acceptable|return arrays must be of ArrayType",
        "numpy read the last argument as a place to store the result. np.dot and np.maximum take "
        "two things at a time, np.exp and np.log one. For a chain of products, write A @ B @ C.",
    ),
    (
        "shape_for_number",
        r"operand type.*'tuple'",
        "One side is a tuple. a.shape is one: the number of rows is a.shape[0], or len(a). A stray "
        "comma makes one too.",
    ),
    (
        "ragged_array",
        r"inhomogeneous shape",
        "A list of things with different shapes, such as a number and an array, cannot become one "
        "array. To compare those entry by entry, use np.maximum; to join them, np.append.",
    ),
    (
        "matrix_product_shapes",
        r"matmul: Input operand . has a mismatch|not aligned",
        "A @ B needs as many columns in A as there are rows in B. Check the order of the two "
        "sides, and whether one needs a .T (or has one too many).",
    ),
    (
        "matrix_product_of_number",
        r"matmul: Input operand . does not have enough|operand type\(s\) for @",
        "@ multiplies arrays, and one side here is not one: a single number (use * for that), a "
        "list, or a method that was named but not called.",
    ),
    (
        "shapes_do_not_broadcast",
        r"operands could not be broadcast.*\[\*\]$",
        "* multiplies entry by entry, and these two shapes do not pair up. If you meant a matrix "
        "product, write @. If not, look for a row a[j] where a column a[:, j] belongs, or for "
        "numbers, one a row, that need to be a column: a[:, None].",
    ),
    (
        "shapes_do_not_broadcast",
        r"operands could not be broadcast.*\[\*\*\]$",
        "** pairs the two sides entry by entry. To raise every value to every power, make the "
        "values a column first: a[:, None].",
    ),
    (
        "shapes_do_not_broadcast",
        r"could not be broadcast|non-broadcastable output|cannot be broadcast",
        "+, -, * and / work entry by entry, so the two shapes must agree from the right. Look at "
        "how each side was made: a * where the matrix product @ belongs, the wrong axis=, a slice "
        "on one side only, missing brackets (@ comes before + and -), or a column that should be "
        "flat.",
    ),
    (
        "does_not_fit_slot",
        r"could not broadcast input array|setting an array element with a sequence",
        "What is being stored has another shape than the place it goes into: often a whole array "
        "where one number belongs, because a sum or an index is missing.",
    ),
    (
        "array_as_condition",
        r"truth value of an array.*\[call\]$",
        "Python's own max and min compare single numbers, and were given arrays. np.maximum(a, b) "
        "compares entry by entry; a.max(axis=0) finds the largest in each column.",
    ),
    (
        "array_as_condition",
        r"truth value of an array",
        "if, while, and, or each want one True or False, and were given a whole array of them. "
        "np.where(condition, a, b) chooses entry by entry.",
    ),
    (
        "cannot_reshape",
        r"cannot reshape array",
        "A new shape must hold as many entries as the old. Take its sizes from the arguments, not "
        "from fixed numbers, and check which counts rows and which columns.",
    ),
    (
        "array_as_number",
        r"arrays can be converted to Python scalars",
        "Something that takes one number was given a whole array. The math module's functions "
        "do that: use numpy's (np.exp, np.log, np.sqrt). float() needs the array "
        "summed first, or .item() if it has one entry.",
    ),
    (
        "not_a_whole_number",
        r"cannot be interpreted as an integer|only integer scalar arrays|only integers, slices"
        r"|indices must be|arrays used as indices",
        "An index, a size or an axis must be a whole number. / always gives a float; // does not.",
    ),
    (
        "shape_needs_brackets",
        r"Cannot interpret '.*' as a data type",
        "The second argument was read as a data type. A shape or a list of rows goes in as one "
        "argument, with brackets of its own: np.zeros((m, n)).",
    ),
    (
        "no_such_axis",
        r"axis -?\d+ is out of bounds for array|too many indices|tuple index out of range",
        "This array has fewer axes than the line assumes. A flat array of shape (m,) has only "
        "axis 0; it takes one index, as in a[1:]. a[:, None] makes it a column.",
    ),
    (
        "index_out_of_range",
        r"list assignment index out of range",
        "A list does not grow when you assign past its end. Use append, or start from an array of "
        "the full length.",
    ),
    (
        "index_out_of_range",
        r"out of bounds|index out of range",
        "An index ran past the end. Indices go from 0 to length − 1: check the ends of the range, "
        "that it counts the right thing (rows or columns), that no size is fixed, and that no "
        "inner loop reuses the index's name.",
    ),
    (
        "number_indexed",
        r"invalid index to scalar|'(float|int|numpy\.\w+)' object is not (subscript|iter)able"
        r"|has no len|len\(\) of unsized",
        "A single number is being used as an array. Was it summed or indexed a line too early? "
        "To loop n times, write range(n).",
    ),
    (
        "arrays_do_not_stack",
        r"same number of dimensions|dimensions except for the concatenation|must have the same sh",
        "Arrays that are joined must agree on every other axis. np.column_stack takes flat arrays "
        "as columns.",
    ),
    (
        "not_square",
        r"must be at least two-dimensional",
        "A flat array was passed where a matrix belongs. Check the order of the arguments, and "
        "where the bracket closes: only the square matrix is inverted.",
    ),
    (
        "not_square",
        r"must be square|solve1?: Input operand",
        "Solving and inverting need a square matrix, and a right-hand side with one entry a row. "
        "Print the shapes that go in.",
    ),
    (
        "singular_matrix",
        r"Singular matrix",
        "This matrix has no inverse. Either a column is repeated, as when a column of ones is "
        "added to an X that already has one, or the product that made it is in the wrong order.",
    ),
    (
        "integer_array",
        r"Cannot cast ufunc|Integers to negative integer powers",
        "An array of whole numbers cannot hold fractions. Make it with dtype=float.",
    ),
    (
        "list_arithmetic",
        r"operand type.*'list'|can't multiply sequence|'list' object has no attribute"
        r"|only concatenate list",
        "A Python list does not do arithmetic. Turn it into an array with np.array(...).",
    ),
    (
        "missing_call",
        r"operand type.*(function|method|ufunc)"
        r"|(function|method|ufunc)' object (is not subs|has no attr)",
        "A function is being used as a value. Call it, with round brackets: a.mean(), not a.mean, "
        "and np.exp(a).",
    ),
    (
        "not_callable",
        r"object is not callable",
        "Round brackets call a function, and this is not one. Index with [ ], multiply with * "
        "(2 * m, not 2(m)), write a.shape without (), and check for a variable named sum or max.",
    ),
    (
        "none_used",
        r"NoneType",
        "A value here is None. Does a helper lack its return? list.append and sort give None too.",
    ),
    (
        "argument_count",
        r"(\w+)\(\) (takes .* given|missing \d+ required)",
        r"\1 was given the wrong number of arguments. Check where its bracket closes. Arrays to "
        "be joined go in as one list, [a, b], and np.maximum needs two things to compare.",
    ),
    (
        "wrong_unpacking",
        r"values to unpack|cannot unpack",
        "The names on the left of = must be as many as the values on the right.",
    ),
    (
        "used_before_set",
        r"local variable '(\w+)'",
        r"\1 is used before it has a value. A running total needs a start, before the loop.",
    ),
    (
        "undefined_name",
        r"name '(\w+)' is not defined",
        r"Nothing is called \1 here. Check its spelling and capitals against the def line, give "
        "it a value inside the function, or run the cell that defines or imports it.",
    ),
    ("no_such_attribute", r"has no attribute 'ln'", "numpy calls the natural logarithm np.log."),
    (
        "not_a_table",
        r"ndarray' object has no attribute '(iloc|loc|values|columns|to_numpy|apply)'",
        r"\1 belongs to pandas. This is a plain numpy array: use it as it is, or a[:, j].",
    ),
    (
        "not_a_matrix",
        r"ndarray' object has no attribute '(I|A|A1|getI)'",
        r"\1 belongs to np.matrix, and this is a plain array. Its inverse is np.linalg.inv(a).",
    ),
    (
        "no_such_attribute",
        r"has no attribute '(\w+)'",
        r"That object has nothing called \1. Check the spelling, and whether it is a list, an "
        "array or numpy itself that has it.",
    ),
    (
        "endless_recursion",
        r"^RecursionError",
        "The function calls itself without end. Does it have a case in which it stops?",
    ),
]
