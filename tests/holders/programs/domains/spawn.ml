let start work = ignore (Domain.spawn work)
